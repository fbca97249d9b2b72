"""What a check found."""

from typing import Literal, NamedTuple

Status = Literal["ok", "note", "warning", "problem"]


class Finding(NamedTuple):
    status: Status
    topic: str
    text: str
    remedy: str = ""

    def __str__(self) -> str:
        remedy = f"\n{'':9}{self.remedy}" if self.remedy else ""
        return f"{self.status:9}{self.topic}: {self.text}{remedy}"
