"""With this folder on PYTHONPATH, a training process skips its warm-up, and imports torch only if a job needs it."""

import sys

if sys.orig_argv[-2:] == ["worker.child", "train"]:
    from models import training

    training.warm_up = lambda: None
