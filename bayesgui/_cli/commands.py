"""Run a command, and turn what goes wrong into a message and an exit code."""

import errno
import os
import sys
from argparse import Namespace

from bayesgui._cli.add import add_command
from bayesgui._cli.analyze import analyze_command
from bayesgui._cli.planning import plan_command, simulate_command
from bayesgui._cli.predict import predict_command
from bayesgui._cli.printing import FAILED, INTERRUPTED, showing_stages, warn
from bayesgui._errors import Advice, InputError, advice_of

BAD_INPUT = 2


def run_command(arguments: Namespace) -> int:
    commands = {
        "analyze": analyze_command,
        "add": add_command,
        "predict": predict_command,
        "plan": plan_command,
        "simulate": simulate_command,
    }
    try:
        with showing_stages():
            code = commands[arguments.command](arguments)
        sys.stdout.flush()
    except InputError as error:
        warn(Advice.of("bayesgui: ", advice_of(error)))
        return BAD_INPUT
    except KeyboardInterrupt:
        return INTERRUPTED
    except OSError as error:
        if not _is_closed_pipe(error):
            if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EIO):
                raise
            warn(f"bayesgui: The output could not be written: {error.strerror}.")
        # Or Python would meet it again, as it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return FAILED
    return code


def _is_closed_pipe(error: OSError) -> bool:
    """Whether the reader has gone, as after `| head`. Windows gives EINVAL as for a bad name, but no file name."""
    if sys.platform == "win32" and error.errno == errno.EINVAL:
        return error.filename is None
    return isinstance(error, BrokenPipeError)
