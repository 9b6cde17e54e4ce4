"""What Word, PowerPoint and Excel files share: their properties, and a seal that an edit breaks."""

import hashlib
import io
import zipfile
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from icu_patterns.display.spreadsheets import MADE_BY, zip_file

_PROPERTIES = "docProps/core.xml"


def saved(document: Any, relations: Any, title: str) -> bytes:
    """A document of python-docx or python-pptx, without what their templates say of themselves."""
    own = document.core_properties
    own.title, own.comments, own.author, own.last_modified_by = title, MADE_BY, "", ""
    own.created = own.modified = datetime.now(UTC)
    for key in [key for key, to in relations.items() if to.reltype.endswith("/thumbnail")]:
        relations.pop(key)
    document.save(content := io.BytesIO())
    return sealed(content.getvalue())


def sealed(content: bytes) -> bytes:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
        members[_PROPERTIES] = members[_PROPERTIES].replace(MADE_BY.encode(), _seal(archive))
    return zip_file(members)


def is_sealed(file: Path) -> bool:
    """Whether we made it, and nobody has edited it since."""
    try:
        with zipfile.ZipFile(file) as archive:
            return _seal(archive) in archive.read(_PROPERTIES)
    except (zipfile.BadZipFile, KeyError, RuntimeError):
        return False


def _seal(archive: zipfile.ZipFile) -> bytes:
    sums = sorted(own.CRC for own in archive.infolist() if own.filename != _PROPERTIES)
    return f"{MADE_BY} ({hashlib.sha256(str(sums).encode()).hexdigest()[:12]})".encode()
