"""Motion JPEG over HTTP on loopback, which OpenCV reads with the same code as RTSP."""

import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import cv2


class NetworkCamera(ThreadingHTTPServer):
    def __init__(self, picture):
        """`picture` is called for each frame."""
        self.picture, self.mode = picture, "streaming"
        super().__init__(("127.0.0.1", 0), Stream)
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def close(self):
        self.mode = "unplugged"
        self.shutdown()
        self.server_close()


class Stream(BaseHTTPRequestHandler):
    def do_GET(self):
        with suppress(OSError):
            self.wfile.write(b"HTTP/1.0 200 OK\r\nContent-Type: multipart/x-mixed-replace;boundary=frame\r\n\r\n")
            while self.server.mode != "unplugged":
                if self.server.mode == "streaming":
                    jpeg = cv2.imencode(".jpg", self.server.picture())[1].tobytes()
                    head = b"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: %d\r\n\r\n" % len(jpeg)
                    self.wfile.write(head + jpeg + b"\r\n")
                time.sleep(1 / 30)
