"""The merge stage as a whole: one Chinese script, then one transcript."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from ...schemas.audio import Audio
from ...schemas.language import CHINESE, split_language
from ...schemas.transcript import Transcript
from ..text.chinese import prevailing_script
from ..transcribe.result import ChunkResult
from .echoes import with_echoes_marked
from .merge import merge
from .punctuation import polish


def assemble(results: Sequence[ChunkResult], audio: Audio, language: str | None) -> Transcript:
    """language is the setting."""
    asked_for, script = split_language(language)
    chinese = [heard for result in results for heard in result.heard if heard.chunk.language in CHINESE]
    script = script or prevailing_script(word.text for heard in chinese for word in heard.words)
    running_on = {
        id(first) for first, second in pairwise(chinese) if first.chunk.extent.overlap_ms(second.chunk.extent)
    }
    polished = [
        replace(result, heard=[polish(heard, script, id(heard) not in running_on) for heard in result.heard])
        for result in results
    ]
    transcript = merge(polished, audio.duration_ms, audio.gaps)
    return with_echoes_marked(transcript).model_copy(update={"language": transcript.language or asked_for})
