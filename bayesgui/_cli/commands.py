"""Run a command, and turn what goes wrong into a message and an exit code."""

import io
import os
import sys
from argparse import Namespace

from bayesgui._cli.analyze import analyze_command
from bayesgui._cli.plan import plan_command
from bayesgui._cli.predict import predict_command
from bayesgui._cli.printing import INTERRUPTED, warn, with_flags
from bayesgui._cli.simulate import simulate_command
from bayesgui._errors import InputError, advice_of

BAD_INPUT = 2


def run_command(arguments: Namespace) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    commands = {
        "analyze": analyze_command,
        "predict": predict_command,
        "plan": plan_command,
        "simulate": simulate_command,
    }
    try:
        code = commands[arguments.command](arguments)
        sys.stdout.flush()
    except InputError as error:
        warn(f"bayesgui: {with_flags(advice_of(error))}")
        return BAD_INPUT
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:  # as after `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    return code
