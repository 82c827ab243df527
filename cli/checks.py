"""Commands that check files and the installation."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from ..schemas.errors import NightscribeError
from ..stages.config.load import load_settings
from ..stages.system.cures import explain
from ..stages.text.printing import printable
from .console import print_json
from .options import AsJson, Config, ModelName, Output


def check(
    paths: Annotated[list[Path], Argument(help="Meetings, chunk files or whisper-cli JSON.", readable=False)],
    seconds: Annotated[
        float | None,
        Option(
            metavar="S", min=0, max=10**9, help="The audio's length, to find times past its end in whisper-cli JSON."
        ),
    ] = None,
) -> None:
    """Validate results, chunk files and whisper-cli's JSON. Exits with 1 on a fault.

    \b
    Example: nightscribe check results/meeting-1a2b3c4d chunk-07.json
    """
    from ..stages.meeting.find import path_or_result
    from ..stages.validate.stored import check_path

    checked = faults = 0
    for path in paths:
        try:
            meant = path if path.exists() else path_or_result(path, load_settings().output)
            verdicts = list(check_path(meant, round(seconds * 1000) if seconds and seconds > 0 else None))
            if not verdicts:
                raise NightscribeError("It holds no results and no JSON files.")
        except (NightscribeError, OSError) as error:
            print(printable(f"{path}: fault: {explain(error)}"))
            faults += 1
            continue
        for verdict in verdicts:
            for level, findings in (("fault", verdict.faults), ("note", verdict.remarks)):
                for finding in findings:
                    print(printable(f"{verdict.path}: {level}: {finding.kind}: {finding.message}"))
            checked, faults = checked + verdict.path.is_file(), faults + len(verdict.faults)
    print(f"{checked} file(s) checked, {faults or 'no'} fault(s).")
    raise typer.Exit(1 if faults else 0)


def doctor(model: ModelName = None, output: Output = None, as_json: AsJson = False, config: Config = None) -> None:
    """Check the installation, and transcribe the sample. Exits with 1 on a fault.

    \b
    Example: nightscribe doctor --model base
    """
    from ..stages.doctor import Doctor

    diagnoses = []
    for diagnosis in Doctor(load_settings(config, model=model, output=output)).examine():
        diagnoses.append(diagnosis)
        if not as_json:
            print(f"{diagnosis.level:8} {diagnosis.check:11} {printable(diagnosis.detail)}", flush=True)
    if as_json:
        print_json([vars(diagnosis) | {"detail": printable(diagnosis.detail)} for diagnosis in diagnoses])
    raise typer.Exit(int(any(diagnosis.level == "fault" for diagnosis in diagnoses)))
