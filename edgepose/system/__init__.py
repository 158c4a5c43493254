"""Files, threads, memory and systemd: what the program needs of its host."""
