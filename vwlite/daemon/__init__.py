"""VW's line protocol over TCP: `server` accepts, `connection` frames, and `service` answers."""
