# This folder is built once for each of these formats; width.h tells them apart.
FORMATS_intn := $(foreach n,1 2 3 4 5 6 7,int$(n)_bias int$(n)_cast)
