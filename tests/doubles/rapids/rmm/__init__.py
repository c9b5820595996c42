from rapids_double import logged

__version__ = "double"


@logged
def reinitialize(pool_allocator=False, initial_pool_size=None):
    pass
