def rmm_cupy_allocator(size):
    pass
