import subprocess
import sys

import edgepose


def test_the_client_loads_neither_opencv_nor_the_kernels():
    script = "import sys, edgepose.client; assert not {'cv2', 'numpy', 'edgepose.kernels'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", script], check=True)


def test_every_public_name_is_there():
    assert [getattr(edgepose, name).__name__ for name in edgepose.__all__] == edgepose.__all__
    assert not hasattr(edgepose, "Follower")
