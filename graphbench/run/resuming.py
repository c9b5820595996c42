"""Going on with a study where it stopped."""

from dataclasses import replace

from graphbench.results.record import Record
from graphbench.results.store import Store
from graphbench.run.ledger import Ledger
from graphbench.run.observer import Observer
from graphbench.run.recording import Session
from graphbench.text import counted, listed


def stored(store: Store) -> list[Record]:
    return store.records() if store.path.exists() else []


def continued(session: Session, ledger: Ledger, observer: Observer) -> Session:
    """The session that adds the missing cases, under the run's old id."""
    observer.resumed(ledger.reused)
    if not ledger.reused:
        return session
    observer.note(f"Resuming: the store has {counted(len(ledger.reused), 'case')} of this plan.")
    strangers = {
        record.machine.host
        for record in ledger.reused
        if record.machine.id != session.machine.id and not record.job
    }
    if strangers:
        observer.note(
            f"Some are from {listed(sorted(strangers))}, and reports will set them apart."
        )
    if ledger.retries:  # in a report, only a later run's success replaces a failure
        observer.note(
            f"Trying {counted(ledger.retries, 'failed case')} again, as things differ now."
        )
        return session
    return replace(session, run=max(ledger.reused, key=lambda record: record.started_at).run)
