from tests.large.stores import reads

__all__ = ["reads"]
