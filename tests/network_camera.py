"""Motion JPEG over HTTP on loopback, which OpenCV reads with the same code as RTSP."""

import base64
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import cv2
import numpy as np


class NetworkCamera(ThreadingHTTPServer):
    def __init__(self, picture, login=None):
        """`picture` is called for each frame, and gets a sensor's noise unless the mode is "frozen"."""
        self.picture, self.login, self.mode, self.connections = picture, login, "streaming", 0
        super().__init__(("127.0.0.1", 0), Stream)
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def close(self):
        self.mode = "unplugged"
        self.shutdown()
        self.server_close()


class Stream(BaseHTTPRequestHandler):
    def do_GET(self):
        login, noise = self.server.login, np.random.default_rng(self.server.connections)
        self.server.connections += 1
        with suppress(OSError):
            if login and self.headers["Authorization"] != f"Basic {base64.b64encode(login.encode()).decode()}":
                self.wfile.write(b'HTTP/1.0 401 Unauthorized\r\nWWW-Authenticate: Basic realm="camera"\r\n\r\n')
                return
            self.wfile.write(b"HTTP/1.0 200 OK\r\nContent-Type: multipart/x-mixed-replace;boundary=frame\r\n\r\n")
            while self.server.mode != "unplugged":
                if self.server.mode in ("streaming", "frozen"):
                    picture = self.server.picture().copy()
                    if self.server.mode == "streaming":
                        picture[:8] ^= noise.integers(4, size=picture[:8].shape, dtype=np.uint8)
                    jpeg = cv2.imencode(".jpg", picture)[1].tobytes()
                    head = b"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: %d\r\n\r\n" % len(jpeg)
                    self.wfile.write(head + jpeg + b"\r\n")
                time.sleep(1 / 30)
