# `make cuda` builds kernels/FORMAT/cuda_NAME.cu into the optional module libpackbench-cuda.so.

NVCC ?= nvcc
# Machine code for A100 and H100, and PTX that the driver compiles for any other GPU since Turing.
CUDA_TARGETS ?= -arch=compute_75 -code=compute_75,sm_80,sm_90

CUDA_SOURCES := $(sort $(wildcard kernels/*/cuda_*.cu)) kernels/cuda/probes.cu kernels/cuda/module.c
CUDA_OBJECTS := $(CUDA_SOURCES:kernels/%=$(BUILD)/kernels/%.o)
NVCC_COMPILE = $(QUIET)mkdir -p $(@D) && $(NVCC) -c $< -o $@ -MMD -MP -O3 -Ikernels $(CUDA_TARGETS) \
               -Xcompiler -fPIC,-fvisibility=hidden,-fno-strict-aliasing,-Wall,-Wextra $(WERROR:%=-Werror=all-warnings) $(NVCCFLAGS)

.PHONY: cuda
cuda: all $(BUILD)/libpackbench-cuda.so

$(BUILD)/cuda-flags: FORCE
	@command -v $(firstword $(NVCC)) >/dev/null || \
	  { echo "make cuda needs nvcc, from the CUDA toolkit: put it on PATH, or set NVCC" >&2; exit 2; }
	@$(NVCC) --version | sed -n 's/.*release \([0-9.]*\).*/11.8\n\1/p' | sort -CV || \
	  { echo "make cuda needs CUDA 11.8 or later: see '$(NVCC) --version'" >&2; exit 2; }
	$(call update,$(NVCC) $(CUDA_TARGETS) $(NVCCFLAGS) $(WERROR) $(CUDA_OBJECTS))

$(BUILD)/kernels/%.cu.o: kernels/%.cu $(BUILD)/cuda-flags
	$(NVCC_COMPILE) -lineinfo -Xptxas -warn-spills -DPB_FORMAT=$(*D) -DPB_VARIANT=$(*F)

$(BUILD)/kernels/cuda/module.c.o: kernels/cuda/module.c $(BUILD)/cuda-flags
	$(NVCC_COMPILE)

# The runtime is linked statically, so the module loads on a machine with no toolkit and no driver.
$(BUILD)/libpackbench-cuda.so: $(CUDA_OBJECTS)
	$(QUIET)$(NVCC) -shared -cudart static $(CUDA_TARGETS) -Xlinker --no-undefined -o $@ $^
	@echo "Built $@"
