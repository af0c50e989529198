"""What requests hold, and the shapes of replies for the OpenAPI document."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from answerpath.actions.info import SourceInfo
from answerpath.core.answer import EVIDENCE_LIMIT
from answerpath.core.examples import Example
from answerpath.core.graph import Relation, Type
from answerpath.core.terms import Fact

Text = Annotated[str, Field(min_length=1)]  # a constraint also makes pydantic refuse half a surrogate pair
Names = Annotated[list[Text], Field(max_length=1000)]


class _Request(BaseModel):
    model_config = ConfigDict(extra="forbid")


class _Scoped(_Request):
    id: str | int | None = Field(None, description="Given back with the result.")
    sources: Names | None = Field(None, description="Use only these sources.")


class _Proved(_Scoped):
    evidence: Annotated[int, Field(ge=0, le=10**9)] | Literal["all"] = Field(
        EVIDENCE_LIMIT, description="How many answers get evidence."
    )

    @property
    def evidence_limit(self) -> int | None:
        return None if self.evidence == "all" else self.evidence


class Ask(_Proved):
    question: Text = Field(examples=["Who directed Heat?"])
    entities: Names = Field([], description="Ids that pick among namesakes.")
    explain: bool = Field(False, description="Add the rival plans.")
    min_confidence: float | None = Field(None, ge=0, le=1)


class Query(_Proved):
    plan: Text = Field(examples=['from("Heat") | follow(directed_by)'])


class Search(_Scoped):
    question: Text
    k: int = Field(5, ge=1, le=100)


class Describe(_Request):
    plan: Text = Field(examples=['from("Heat") | follow(directed_by)'])


class NewExample(_Request):
    question: Text
    answers: list[Text] = Field(description="The whole answer set.")


class Problem(BaseModel):
    error: str


class Health(BaseModel):
    status: Literal["ok"]
    version: str
    read_only: bool
    progress: int | None = Field(description="Items done so far by the import or learning under way.")


class Hits(BaseModel):
    id: str | int | None
    hits: list[dict[str, Any]]


class Description(BaseModel):
    steps: list[str]


class Rows(BaseModel):
    facts: list[Fact]


class Facts(Rows):
    more: bool = Field(description="Whether the limit left some out.")


class Schema(BaseModel):
    relations: list[Relation]
    types: list[Type]


class Suggestions(BaseModel):
    questions: list[str]


class Sources(BaseModel):
    facts: int
    documents: int
    sources: list[SourceInfo]


class Imported(BaseModel):
    name: str
    status: str
    facts: int
    documents: int
    reading: list[str] = Field(description="How the file was read, in words.")
    warnings: list[str]


class Removed(BaseModel):
    removed: list[str]


class Examples(BaseModel):
    examples: list[Example]
