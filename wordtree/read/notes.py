"""What reading has to tell: its choices, its warnings and its summary."""

import logging
from dataclasses import dataclass, field

from wordtree.common.progress import log


@dataclass
class Notes:
    """Keeps every line, whatever the log's level. Each is also logged as it comes, unless `quiet`."""

    quiet: bool = False
    lines: list[str] = field(default_factory=list)

    def add(self, line: str, *, warning: bool = False) -> None:
        self.lines.append(line)
        if not self.quiet:
            log.log(logging.WARNING if warning else logging.INFO, "%s", line)
