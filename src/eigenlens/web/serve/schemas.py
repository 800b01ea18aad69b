"""The API's answers, for its OpenAPI schema."""

from pydantic import BaseModel, Field

from eigenlens.sources.entry import Label


class Candidate(BaseModel):
    label: Label
    score: float
    nearest_photo: str
    thumbnail: str | None = Field(None, description="With pictures and --photos: its address")


class Building(BaseModel):
    label: Label
    confidence: float
    box: list[float]


class Position(BaseModel):
    lat: float
    lon: float


class Stop(BaseModel):
    label: Label
    details: list[tuple[str, str | float]] = Field(description="Columns and values, in order")
    thumbnail: str | None = Field(description="With --photos: the address of a typical photo")


class Answer(BaseModel):
    photo: str
    label: Label | None = Field(description="null for an unknown building")
    confidence: float = Field(description="The chance that the first candidate is right")
    familiarity: float = Field(description="What a threshold acts on, from -1 to 1")
    box: list[float] | None = Field(description="Left, top, right, bottom, in shares of the photo")
    rotation: int = Field(description="Degrees clockwise by which it was turned to name it")
    candidates: list[Candidate] = Field(description="Empty if no building is in range")
    buildings: list[Building] | None = Field(None, description="With all: the surest first")
    position: Position | None = Field(None, description="Of the training photo that verifies best")
    details: dict[str, str | float] | None = Field(None, description="Where the label has any")
    stop: Stop | None = Field(None, description="With pictures, for a named photo")
    preview: str | None = Field(None, description="With pictures: the upright photo, as a data URL")


class Refusal(BaseModel):
    photo: str | None = None
    error: str


class Health(BaseModel):
    status: str
    model: str = Field(description="The model file's name")
    checksum: str | None = Field(description="Of the model in use; null for a file that has none")
    up_to_date: bool = Field(description="false while the changed file cannot be read")
    labels: int
    photos: int
    features: str
    finds_all: bool = Field(description="Whether this model can answer all")
    thumbnails: bool
    max_upload_bytes: int
