"""The decorator that declares a task: its flags and help, and errors and signals turned into exit statuses."""

import errno
import inspect
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import wraps
from typing import Any

from invoke.context import Context
from invoke.exceptions import Exit
from invoke.tasks import Task

from benchwhy.model.errors import FailureError, Status, UserError
from benchwhy.system import interrupts, streams
from benchwhy.tasks.flags import HELP, Flags
from benchwhy.text import translation
from benchwhy.text.translation import translate

Body = Callable[..., Status | None]


class _Task(Task[Any]):
    flag_help: dict[str, str]

    def arg_opts(self, name: str, default: Any, taken_names: set[str]) -> dict[str, Any]:  # noqa: ANN401
        """Return a flag's options. Invoke's own `help` is not used, since its first reading empties it."""
        options = super().arg_opts(name, default, taken_names) | {"help": self.flag_help[name]}
        if isinstance(default, tuple):
            # Invoke repeats only a flag whose default is a list, which a function should not have.
            return options | {"kind": list, "default": []}
        # For the kind `str`, Invoke's help would show STRING beside the flag's own placeholder.
        return options if isinstance(default, bool) else options | {"kind": lambda text: text}


def task(
    name: str, shared: Sequence[str], /, *, takes_jmh_options: bool = False, **flag_help: str
) -> Callable[[Body], Task[Any]]:
    """Declare a task. Its function gets the `shared` flags as one Flags, and each further parameter is a flag too.

    Every flag is optional and long, since a positional would swallow `--help`. `flag_help` replaces the text in HELP.
    """

    def declare(body: Body) -> Task[Any]:
        @wraps(body)
        def guarded(context: Context, **values: Any) -> None:  # noqa: ANN401
            flags = Flags(**{flag: values.pop(flag) for flag in shared if flag in values})
            if takes_jmh_options and "--" in sys.argv and getattr(context, "remainder", None):
                # Invoke's own copy of these words has lost their quoting.
                flags = flags._replace(remainder=sys.argv[sys.argv.index("--") + 1 :])
            with streams.guarded():
                status = _status_of(lambda: body(flags, **values), flags.lang, dry=context.config.run.dry)
            if status:
                raise Exit(code=int(status))

        # Invoke reads the flags from the signature, and takes the first parameter for its context.
        parameters = list(inspect.signature(body).parameters.values())
        parameters += [parameters[0].replace(name=flag, default=Flags._field_defaults[flag]) for flag in shared]
        guarded.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        if takes_jmh_options:
            guarded.__doc__ = f"{inspect.getdoc(body)}\n\nJMH's options go after `--`."
        declared = _Task(guarded, name=name, positional=[], optional=["resume"], auto_shortflags=False)
        declared.flag_help = {flag: text for section in HELP.values() for flag, text in section.items()} | flag_help
        return declared

    return declare


def _status_of(work: Callable[[], Status | None], language: str = "en", *, dry: bool) -> Status | None:
    # Invoke turns this off, and scipy would be compiled again on every run.
    sys.dont_write_bytecode = False
    try:
        translation.use_language(language)
        if sys.platform == "win32":
            raise UserError("benchwhy runs on Linux and macOS. On Windows, use WSL.")
        if dry:
            raise UserError("benchwhy does not take Invoke's --dry. `compare --dry-run` shows what would be measured.")
        with interrupts.as_keyboard_interrupt():
            return work()
    except UserError as error:
        return _print_error(translation.translated(error))
    except FailureError as error:
        from benchwhy.text.messages import Messages

        return _print_error(Messages().failure(error.failure), Status.FAILED)
    except OSError as error:
        return _print_error(_describe(error))
    except MemoryError:
        return _print_error(translate("it ran out of memory. Give it more, or give it smaller inputs."))
    except UnicodeEncodeError as error:
        text, encoding = ascii(error.object[error.start : error.end]), error.encoding
        return _print_error(
            translate("{text} cannot be written in {encoding}. Set LC_ALL=C.UTF-8.", text=text, encoding=encoding)
        )
    except KeyboardInterrupt:
        return _print_error(translate("interrupted."), Status.INTERRUPTED)


def _describe(error: OSError) -> str:
    """Return what the system refused, with advice for a full or read-only disk."""
    refusal = f"{f'{error.filename}: ' if error.filename else ''}{error.strerror or error}."
    if error.errno in {errno.ENOSPC, errno.EDQUOT}:
        return translate("{refusal} Make room, as with `benchwhy cache --clear`, and use --resume.", refusal=refusal)
    if error.errno in {errno.EROFS, errno.EACCES}:
        return translate("{refusal} --output and BENCHWHY_CACHE choose where benchwhy writes.", refusal=refusal)
    return refusal


def _print_error(message: str, status: Status = Status.BAD_INPUT) -> Status:
    from benchwhy.system import secrets

    with suppress(OSError):  # The terminal may have hung up.
        print(f"benchwhy: {streams.printable(secrets.redact(message))}", file=sys.stderr)
    return status
