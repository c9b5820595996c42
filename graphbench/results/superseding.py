"""Which of a configuration's records still count."""

from graphbench.results.record import Record
from graphbench.status import Status


def without_superseded(records: list[Record]) -> list[Record]:
    """Drop a failure if a later run finished that case, as after raising --timeout.

    A wrong answer stays: the same code on the same graph cannot be trusted after it.
    """
    if all(record.status.ranked for record in records):
        return records
    latest = {record.source: record for record in records if record.status.ranked}
    return [
        record
        for record in records
        if record.status.ranked
        or record.status is Status.WRONG
        or not (success := latest.get(record.source))
        or success.run == record.run
        or success.started_at < record.started_at
    ]
