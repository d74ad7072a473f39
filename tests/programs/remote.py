"""remote.py SCRIPT ARGUMENTS...: runs the script once there is a file `attached`."""

import os
import runpy
import sys
import time

print("waiting", flush=True)
while not os.path.exists("attached"):
    time.sleep(0.2)
del sys.argv[0]
runpy.run_path(sys.argv[0], run_name="__main__")
