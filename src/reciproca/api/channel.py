"""How waitress watches one connection."""

from waitress.channel import HTTPChannel


class PatientChannel(HTTPChannel):  # type: ignore[misc]
    """Leaves the sending to the thread that is answering a request, until that thread is done or stuck.

    Otherwise the main loop spins on the half-sent answer, and holds the GIL that the thread needs to finish it.
    """

    def writable(self) -> bool:
        is_being_answered = self.requests and self.total_outbufs_len < self.adj.outbuf_high_watermark
        return not is_being_answered and super().writable()
