import msgspec
from flask import Blueprint
from flask.typing import ResponseReturnValue
from werkzeug.datastructures import FileStorage

from kandev.api.operations import Upload, operation
from kandev.transcripts import importing, reading, recent

blueprint = Blueprint("imports", __name__, url_prefix="/imports")


class RecentConversations(msgspec.Struct):
    conversations: list[recent.Recent]


@blueprint.post("")
@operation("Import a transcript", {201: importing.Imported}, Upload("file", reading.MAX_BYTES))
def create(file: FileStorage) -> ResponseReturnValue:
    transcript = reading.read(file.stream, file.filename or "")
    return msgspec.structs.asdict(importing.store(transcript, local=False)), 201


@blueprint.get("/recent")
@operation("List the conversations that agents recorded on this machine", {200: RecentConversations})
def list_recent() -> ResponseReturnValue:
    return {"conversations": recent.conversations()}


@blueprint.post("/recent/<recent_id>")
@operation("Import one of those conversations", {201: importing.Imported})
def create_from_recent(recent_id: str) -> ResponseReturnValue:
    return msgspec.structs.asdict(importing.store(recent.read(recent_id), local=True)), 201
