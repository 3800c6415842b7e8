from dataclasses import dataclass

from app.exports.formats import FORMATS


@dataclass
class Table:
    header: list[str]
    rows: list[list]
    batch_rows: int = 2

    def batches(self):
        """Ends in a short batch, which may be empty."""
        for start in range(0, len(self.rows) + 1, self.batch_rows):
            yield self.rows[start : start + self.batch_rows]

    def written_as(self, format):
        return b"".join(FORMATS[format].write(self))
