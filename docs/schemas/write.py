"""Write the JSON Schemas beside this file from the models in schemas/."""

import ast
import inspect
import json
from itertools import pairwise
from pathlib import Path
from typing import Any

from pydantic import BaseModel
from pydantic.json_schema import GenerateJsonSchema

from nightscribe.schemas.log import Log
from nightscribe.schemas.run import Run
from nightscribe.schemas.summary import Summary
from nightscribe.schemas.transcript import Transcript

MODELS = {"transcript": Transcript, "summary": Summary, "run": Run, "corrections": Log}
# Results of earlier releases lack these.
ADDED_ANYWHERE = ["wordings", "with_previous", "topic_id"]
ADDED_SINCE_FORMAT_1 = {
    "EngineReport": ["name"],
    "AttemptReport": ["language", "model"],
    "Run": ["voices", "other_engines"],
    "Segment": ["speaker_id"],
    "Transcript": ["speakers", "anchors"],
    "Renaming": ["by_id"],
    "Replacement": ["glossary_term"],
    "Summary": [
        "picked_by",
        "title",
        "title_by_user",
        "date",
        "date_from",
        "possible",
        "layout",
        "last_item_id",
        "series",
        "attendees",
        "user_notes",
    ],
    "Edit": ["series", "attendees", "places", "quotes", "after"],
    "Place": ["alone"],
    "Gap": ["cause"],
    "Possible": ["id"],
    "Source": ["title"],
    **{name: ["id", "due_date", "is_quotation", "by_user", "done"] for name in ("Item", "Unverified")},
    "Topic": ["id", "due_date", "is_quotation", "by_user", "done", "notes"],
}


def descriptions(model: type[BaseModel]) -> dict[str, str]:
    """The docstrings under its fields. pydantic can read them too, but would then do so at every start."""
    found = {}
    for own in reversed(model.__mro__[: model.__mro__.index(BaseModel)]):
        [definition] = ast.parse(inspect.getsource(own)).body
        for field, after in pairwise(definition.body):
            if isinstance(field, ast.AnnAssign) and isinstance(after, ast.Expr):
                found[ast.unparse(field.target)] = ast.literal_eval(after.value)
    return found


class AsWritten(GenerateJsonSchema):
    """We write every field, and a later release may add more."""

    def field_is_required(self, *_: Any, **__: Any) -> bool:
        return True

    def field_title_should_be_set(self, *_: Any) -> bool:
        return False

    def model_schema(self, schema: Any) -> dict[str, Any]:
        found = {key: value for key, value in super().model_schema(schema).items() if key != "additionalProperties"}
        for name, description in descriptions(schema["cls"]).items():
            if name in found["properties"]:
                found["properties"][name]["description"] = description
        added = ADDED_ANYWHERE + ADDED_SINCE_FORMAT_1.get(schema["cls"].__name__, [])
        return found | {"required": [name for name in found["required"] if name not in added]}


def schema_text(model: type[BaseModel]) -> str:
    schema = model.model_json_schema(mode="serialization", schema_generator=AsWritten)
    return json.dumps({"$schema": AsWritten.schema_dialect} | schema, indent=2) + "\n"


if __name__ == "__main__":
    for name, model in MODELS.items():
        Path(__file__).with_name(f"{name}.schema.json").write_text(schema_text(model))
