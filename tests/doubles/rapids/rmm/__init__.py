from rapids_double import logged


@logged
def reinitialize(pool_allocator=False):
    pass
