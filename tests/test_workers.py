import cv2
import numpy as np

from edgepose.system.workers import Mailbox
from tools.rig.parts import until


def test_a_mailbox_outlives_an_error_of_opencv(keep):
    done = []
    mailbox = keep(Mailbox("overlay", lambda size: done.append(cv2.resize(np.zeros((2, 2)), size).shape), capacity=2))
    mailbox.put((0, 0))
    mailbox.put((4, 4))
    assert until(lambda: done) == [(4, 4)]
