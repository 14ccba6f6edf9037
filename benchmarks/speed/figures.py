"""A row of the table that is printed."""

from dataclasses import KW_ONLY, dataclass

_ROW = "{:<46}{:>11}{:>11}{:>7}  {:<22}{}"
HEADING = _ROW.format("", "pintalk", "baseline", "ratio", "target", "").rstrip()


@dataclass(frozen=True)
class Figure:
    name: str
    unit: str
    value: float
    baseline: float | None = None
    _: KW_ONLY
    times: float | None = None
    """The target, as a multiple of the baseline."""
    under: float | None = None
    """The target, in the figure's own unit."""

    @property
    def met(self) -> bool | None:
        if self.times and self.baseline is not None:
            return self.value < self.times * self.baseline
        return None if self.under is None else self.value < self.under

    def __str__(self) -> str:
        target = f"under {self.times:g} times" if self.times else ""
        if self.under is not None:
            target = f"under {self.under:g} {self.unit}"
        return _ROW.format(
            self.name,
            self._amount(self.value),
            "" if self.baseline is None else self._amount(self.baseline),
            f"{self.value / self.baseline:.2f}" if self.baseline else "",
            target,
            {True: "met", False: "MISSED", None: ""}[self.met],
        ).rstrip()

    def _amount(self, value: float) -> str:
        number = f"{value:,.0f}" if abs(value) >= 100 else f"{round(value, 3):.3g}"
        return f"{number} {self.unit}"
