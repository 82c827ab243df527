"""Files that belong to one meeting: a Zoom folder's mix, video and one file a person, or subtitles and their sound."""

import os
import re
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path

# The number is the same for all files of one recording. Stopping and starting again gives another.
MIX = re.compile(r"(?:audio|video)(\d{9,11})\.(?:m4a|mp4)|(?:audio_only|zoom_0)\.(?:m4a|mp4)")
PEOPLE = "Audio Record"
ZOOM_FOLDER = re.compile(r"\d{4}-\d\d-\d\d \d\d\.\d\d\.\d\d ?(.*?)(?: \d{9,11})?")
EXTENSIONS = re.compile(
    r"\.(3g2|3ga|3gp|3gpp|aac|ac3|adts|aif|aifc|aiff|amr|ape|arf|asf|au|avi|awb|bwf|caf|ds2|dss|dts|dvf|eac3|flac|flv"
    r"|gsm|m2ts|m4a|m4b|m4r|m4v|mka|mkv|mov|mp2|mp3|mp4|mpeg|mpg|mpga|msv|mts|mxf|oga|ogg|ogv|opus|qta|ra|rf64|rm|silk"
    r"|slk|spx|ts|tta|vob|voc|w64|wav|wave|weba|webm|wma|wmv|wrf|wv)$",
    re.IGNORECASE,
)
NOTES_NAME = re.compile(r"(?i)(?:(?:^|[-_. ]+)(?:notes?|agenda)|[-_. ]*(?:[笔筆][记記]|[议議]程))\.(?:txt|md|docx)$")
TRANSCRIPT_SUFFIXES = (".srt", ".vtt", ".sbv", ".ass", ".ttml", ".txt", ".md", ".docx", ".json")


@dataclass(frozen=True)
class Companions:
    people: dict[Path, str] = field(default_factory=dict)
    """Each with the name in it."""
    copies: list[Path] = field(default_factory=list)
    """They hold the same sound."""

    @property
    def paths(self) -> list[Path]:
        return [*self.people, *self.copies]


def companions_of(path: Path) -> Companions:
    """The other files of a Zoom meeting, given its mix, or its video where the mix is gone."""
    if not (found := MIX.fullmatch(path.name)):
        return Companions()
    number = found[1]
    mix, video = map(
        path.with_name, (f"audio{number}.m4a", f"video{number}.mp4") if number else ("audio_only.m4a", "zoom_0.mp4")
    )
    if path != mix and mix.exists():
        return Companions()
    pattern = rf"audio(.*?)\d{{1,2}}{number}\.m4a" if number else r"audio_only_\d+_(?:\d+_)?(.*)\.m4a"
    own = sorted(each for each in path.with_name(PEOPLE).glob("audio*") if each.is_file() and not each.is_symlink())
    people = {each: _spaced(named[1]) for each in own if (named := re.fullmatch(pattern, each.name))}
    return Companions(people, [video] if path == mix and video.exists() else [])


def without_companions(paths: list[Path]) -> list[Path]:
    """A Zoom folder stands for its meetings."""
    inside = {
        path: sorted(each for each in path.iterdir() if MIX.fullmatch(each.name)) for path in paths if path.is_dir()
    }
    files = [each for path in paths for each in inside.get(path) or [path]]
    taken = {each.absolute() for file in files for each in companions_of(file).paths}
    return [file for file in files if file.absolute() not in taken]


def zoom_title(path: Path) -> str | None:
    found = ZOOM_FOLDER.fullmatch(zoom_folder_name(path) or "")
    return found[1] or None if found else None


def zoom_folder_name(path: Path) -> str | None:
    is_zooms = MIX.fullmatch(path.name) or may_be_transcript(path)
    return path.parent.name if is_zooms and ZOOM_FOLDER.fullmatch(path.parent.name) else None


def may_be_transcript(path: str | Path) -> bool:
    return os.fspath(path).lower().endswith(TRANSCRIPT_SUFFIXES)


def may_be_companion(path: str | Path) -> bool:
    """A transcript, notes, or a calendar's event."""
    return may_be_transcript(path) or is_calendar(path)


def is_calendar(path: str | Path) -> bool:
    return os.fspath(path).lower().endswith(".ics")


def is_named_as_notes(name: str) -> bool:
    return bool(NOTES_NAME.search(name))


def is_beside_recording(name: str, recordings: Collection[str]) -> bool:
    """Such as talk.en.vtt beside talk.mp4, or Zoom's chat.txt."""
    base = re.sub(r"(?:\.[A-Za-z][\w-]{1,11}){1,3}$", "", NOTES_NAME.sub(".txt", name))
    stems = [each.rpartition(".")[0] for each in recordings]
    return any(map(MIX.fullmatch, recordings)) or any(
        name.startswith(f"{stem}.") or re.fullmatch(rf"{re.escape(base)}(?:_\d+x\d+|-\d{{8}}_\d{{6}}.*)?", stem)
        for stem in stems
    )


def files_beside(recording: Path) -> list[Path]:
    found = (each for each in _neighbours(recording) if may_be_companion(each))
    return [each for each in found if each != recording and is_beside_recording(each.name, [recording.name])]


def recordings_beside(transcript: Path) -> list[Path]:
    found = (each for each in _neighbours(transcript) if EXTENSIONS.search(each.name))
    return without_companions([each for each in found if is_beside_recording(transcript.name, [each.name])])


def file_that_has(notes: Path) -> Path | None:
    """The recording or transcript that a file of notes lies beside."""
    mains = (each for each in _neighbours(notes) if EXTENSIONS.search(each.name) or may_be_transcript(each))
    return next(
        (each for each in mains if not is_named_as_notes(each.name) and is_beside_recording(notes.name, [each.name])),
        None,
    )


def _neighbours(path: Path) -> list[Path]:
    """A folder that can't be listed has none. A link may lead out of the inbox."""
    return sorted(each for each in path.parent.glob("[!.~]*") if each.is_file() and not each.is_symlink())


def _spaced(name: str) -> str:
    """Zoom leaves a name's spaces out."""
    return re.sub(r"(?<=\w[a-zß-ÿ])(?<!Mc)(?<!Mac)(?=[A-ZÀ-Þ][a-zß-ÿ]|[A-Z]$)", " ", name)
