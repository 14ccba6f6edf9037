"""The database of stock names."""

from typing import Annotated

from bridge.commands.arguments import Text
from bridge.commands.declare import command

Brand = Annotated[str, Text("brand", verbatim=True)]
NewName = Annotated[str, Text(verbatim=True)]


@command(ja="銘柄を追加する", hint="a stock, 銘柄")
def addbrand(brand: NewName, alias: NewName | None = None) -> None:
    """Add a brand (a stock's name)"""


@command(ja="銘柄に別名を追加する")
def addalias(brand: Brand, alias: NewName) -> None:
    """Give a brand another name"""


@command(ja="銘柄とその別名を削除する", confirm="unless typed")
def delbrand(brand: Brand) -> None:
    """Delete a brand and its aliases"""


@command(ja="別名を削除する")
def delalias(alias: Brand) -> None:
    """Delete one alias"""


@command(ja="銘柄を名前か別名で探す", effect="reads")
def findbrand(name: Brand) -> None:
    """Find a brand by its name or an alias"""


@command(ja="銘柄の一覧を見る", effect="reads")
def listbrands() -> None:
    """List the brands"""
