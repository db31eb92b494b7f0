"""What every model has, for peers and for experts: a name, typed settings, and learned arrays."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any, ClassVar, Generic, Self, TypeVar

from reciproca.engine.snapshot import Snapshot
from reciproca.errors import InputError
from reciproca.progress import Progress, silent

Settings = TypeVar("Settings")

# numpy arrays, CSR matrices and data frames only, so that it can be cached without pickling.
State = dict[str, Any]


@dataclass(frozen=True)
class NoSettings:
    pass


class Model(Generic[Settings]):
    """`learn` does the slow part of fitting. The constructor does the quick part, from what was learned."""

    name: ClassVar[str]
    settings_type: ClassVar[type[Any]]
    """A frozen dataclass, with a default for every field."""

    def __init__(self, snapshot: Snapshot, settings: Settings, state: State) -> None:
        self.snapshot = snapshot
        self.settings = settings
        self.state = state

    @classmethod
    def learn(cls, snapshot: Snapshot, settings: Settings, progress: Progress) -> State:
        return {}

    @classmethod
    def fit_settings(cls, settings: Settings) -> object:
        """The part of the settings that `learn` depends on. Changing the rest needs no refit."""
        return settings

    @classmethod
    def fit(cls, snapshot: Snapshot, settings: Settings | None = None, progress: Progress = silent) -> Self:
        settings = settings or cls.settings_type()
        return cls(snapshot, settings, cls.learn(snapshot, settings, progress))

    @classmethod
    def parse_settings(cls, given: Mapping[str, object] | None) -> Settings:
        """Checked settings, from values that may be text."""
        if not given:
            return cls.settings_type()
        import pydantic

        known = [field.name for field in fields(cls.settings_type)]
        values = {name.replace("-", "_"): value for name, value in given.items()}
        if unknown := sorted(set(values) - set(known)):
            raise InputError(f"{cls.name} has no setting {unknown[0]!r}. Its settings: {', '.join(known) or 'none'}.")
        try:
            return pydantic.TypeAdapter(cls.settings_type).validate_python(values)
        except pydantic.ValidationError as error:
            name = str(error.errors()[0]["loc"][0])
            causes = "; or ".join(e["msg"].lower() for e in error.errors() if e["loc"][0] == name)
            raise InputError(f"The setting {name}={values[name]} is not valid: {causes}.") from error
