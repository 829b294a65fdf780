"""A server as Python users write one, on FastMCP: flats.py stdio | flats.py <http or sse> <port>"""

import base64
import sys
from typing import Literal
from urllib.parse import quote

from fastmcp import Context, FastMCP
from fastmcp.exceptions import ToolError
from fastmcp.utilities.types import Image
from mcp.types import BlobResourceContents, EmbeddedResource
from pydantic import BaseModel, Field

ONE_PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="

mcp = FastMCP("flats", version="1.0.0", instructions="Search before you book. Prices are in euros.")


class Flat(BaseModel):
    id: int
    city: str
    name: str
    price: float


class Guest(BaseModel):
    name: str
    age: int | None = None


class Booking(BaseModel):
    flat_id: int
    nights: int = Field(ge=1, description="How many nights to stay")
    guests: list[Guest]
    board: Literal["none", "breakfast"] = "none"


class Confirmation(BaseModel):
    confirm: bool
    reason: str | None = None


FLATS = [
    Flat(id=1, city="Lisbon", name="Attic in Alfama", price=80),
    Flat(id=2, city="Lisbon", name="Loft by the river", price=120),
    Flat(id=3, city="Porto", name="Studio in Ribeira", price=65.5),
]


@mcp.tool(annotations={"readOnlyHint": True})
def search_flats(city: str | None = None) -> list[Flat]:
    """Lists the flats, in one city or in all."""
    return [flat for flat in FLATS if city in (None, flat.city)]


@mcp.tool
def book_flat(booking: Booking) -> dict:
    """Books a flat, and gives the total price."""
    flat = next((flat for flat in FLATS if flat.id == booking.flat_id), None)
    if flat is None:
        raise ToolError(f"There is no flat {booking.flat_id}")
    guests = [guest.name for guest in booking.guests]
    return {"flat": flat.name, "guests": guests, "total": flat.price * booking.nights}


@mcp.tool(annotations={"readOnlyHint": True})
def flat_photo(flat_id: int) -> Image:
    """Gives a photo of a flat."""
    return Image(data=base64.b64decode(ONE_PIXEL), format="png")


@mcp.tool
async def cancel_booking(flat_id: int, ctx: Context) -> dict:
    """Cancels a booking, after asking."""
    # ctx.elicit() would rewrite the schema that pydantic gives for the optional field.
    answer = await ctx.session.elicit(
        f"Cancel the booking of flat {flat_id}?",
        Confirmation.model_json_schema(),
        related_request_id=ctx.request_id,
    )
    return {"action": answer.action, "answer": answer.content}


@mcp.tool
def stamp_document(content_base64: str, name: str = "document.txt") -> EmbeddedResource:
    """Takes a file as base64, and returns a copy that ends with a stamp."""
    stamped = base64.b64decode(content_base64, validate=True) + b"\nSTAMPED"
    return EmbeddedResource(
        type="resource",
        resource=BlobResourceContents(
            uri=f"file:///{quote(f'stamped {name}')}",
            mimeType="text/plain",
            blob=base64.b64encode(stamped).decode(),
        ),
    )


@mcp.resource("flats://rules")
def house_rules() -> str:
    """The house rules."""
    return "No parties."


@mcp.prompt
def welcome(name: str) -> str:
    """Welcomes a guest."""
    return f"Welcome {name} warmly."


if __name__ == "__main__":
    transport, *port = sys.argv[1:]
    address = {"host": "127.0.0.1", "port": int(port[0])} if port else {}
    mcp.run(transport=transport, show_banner=False, **address)
