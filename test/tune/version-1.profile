# A profile as format version 1 wrote it. Every later Kiln must read all of it.
kiln profile 1

[gemm_tile F32 large]
rows = 64
columns = 128
depth = 16
item_rows = 8
item_columns = 4
teams = 1
images = 1

[gemm_wgmma F16 tall]
rows = 64
columns = 128

[gemm_mma C64 small]
rows = 32
columns = 32
