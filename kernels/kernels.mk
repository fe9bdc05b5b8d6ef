# Builds kernels/ into objects. A file's path is all that is known of it: kernels/FORMAT/ISA_NAME.c.

ARCH := $(firstword $(subst -, ,$(shell $(CC) -dumpmachine 2>/dev/null)))

# Each row of library/isas.h sets ARCH_name and FLAGS_name. What a kernel needs of the CPU follows
# from its flags: see common/features.h.
ISA_ROW := ^ *ISA\((\w+), *(\w+),[^,]*,[^,]*, *(\w+), *"(.*)"\).*
ALL_ISAS := $(shell sed -nE 's/$(ISA_ROW)/\1/p' kernels/library/isas.h)
$(foreach row,$(shell sed -nE '/$(ISA_ROW)/{s//ARCH_\1:=\2\tFLAGS_\1:=$$(FLAGS_\3) \4/;y/ /~/;p}' kernels/library/isas.h),\
  $(eval $(subst ~, ,$(row))))
NATIVE_ISAS := $(foreach isa,$(ALL_ISAS),$(if $(filter any $(ARCH),$(ARCH_$(isa))),$(isa)))
AUTO_ISAS := $(filter auto%,$(NATIVE_ISAS))
ISAS := $(filter-out auto%,$(NATIVE_ISAS))

# Contraction would fuse the multiply-add of a quantiser. Aligned functions keep an unrelated edit
# from moving a hot loop.
KERNEL_FLAGS := -O3 -ffp-contract=off -fno-math-errno -falign-functions=64
KERNEL_COMPILE = $(COMPILE) -fPIC -fvisibility=hidden $(KERNEL_FLAGS) $(CFLAGS)

name_of = $(basename $(notdir $(1)))
isa_of = $(firstword $(subst _, ,$(call name_of,$(1))))
isa_flags = $(FLAGS_$(1)) -DPB_ISA=$(1) -DPB_ISA_$(1)=1

KERNEL_SOURCES := $(filter-out kernels/cuda/% kernels/library/% kernels/llama/% %/format.c,$(wildcard kernels/*/*.c))
$(foreach line,$(shell grep -H '^PB_ALSO_BUILD_FOR' $(KERNEL_SOURCES) | sed -E 's/:.*\((.*)\).*/:=\1/;s/[ ,]+/~/g'),\
  $(eval ALSO_$(subst ~, ,$(line))))

PREFIXES := auto $(filter-out auto%,$(ALL_ISAS))
$(foreach source,$(KERNEL_SOURCES),\
  $(if $(filter $(PREFIXES),$(call isa_of,$(source))),,\
    $(error $(source) would never be built: its name must start with one of $(PREFIXES:%=%_)))\
  $(if $(filter-out $(PREFIXES) $(addsuffix _%,$(PREFIXES)),$(ALSO_$(source))),\
    $(error $(source) is to be built for an unknown ISA: use any of $(PREFIXES))))

# A bare ISA takes the file's own technique, and `auto` stands for each auto ISA. An ISA of another
# architecture is not built.
technique_of = $(patsubst $(call isa_of,$(1))%,%,$(call name_of,$(1)))
named_by = $(call name_of,$(1)) $(foreach also,$(ALSO_$(1)),$(also)$(if $(findstring _,$(also)),,$(call technique_of,$(1))))
variants_of = $(foreach name,$(call named_by,$(1)),\
                $(if $(filter auto_%,$(name)),$(AUTO_ISAS:%=%$(name:auto%=%)),$(if $(filter $(ISAS),$(call isa_of,$(name))),$(name))))

# $(call kernel_rule,SOURCE,FORMAT,VARIANT,FLAGS)
define kernel_rule
KERNEL_OBJECTS += $(BUILD)/kernels/$(2)/$(3).o
$(BUILD)/kernels/$(2)/$(3).o: $(1) $(BUILD)/flags
	$$(KERNEL_COMPILE) $(4) -DPB_FORMAT=$(2) -DPB_VARIANT=$(3)
endef

include $(wildcard kernels/*/formats.mk)
$(foreach folder,$(patsubst kernels/%/format.c,%,$(wildcard kernels/*/format.c)),\
  $(foreach format,$(or $(FORMATS_$(folder)),$(folder)),\
    $(eval $(call kernel_rule,kernels/$(folder)/format.c,$(format),format))\
    $(foreach source,$(sort $(filter kernels/$(folder)/%,$(KERNEL_SOURCES))),\
      $(foreach variant,$(call variants_of,$(source)),\
        $(eval $(call kernel_rule,$(source),$(format),$(variant),$(call isa_flags,$(call isa_of,$(variant)))))))))

KERNEL_OBJECTS += $(patsubst %.c,$(BUILD)/%.o,$(wildcard kernels/*.c kernels/library/*.c))
$(BUILD)/kernels/%.o: kernels/%.c $(BUILD)/flags
	$(KERNEL_COMPILE) -DPB_BUILD_FLAGS='"$(strip $(KERNEL_FLAGS) $(filter-out -I% -L%,$(CFLAGS)))"'

# The list is a prerequisite so that deleting a file takes its kernels out of the library.
$(BUILD)/kernel-list: FORCE
	$(call update,$(KERNEL_OBJECTS))

$(BUILD)/libpackbench.so: $(KERNEL_OBJECTS) $(BUILD)/kernel-list
	$(QUIET)$(CC) -shared -Wl,-Bsymbolic,-soname,$(@F) -o $@ $(KERNEL_OBJECTS) $(CFLAGS) $(LDFLAGS) -lm
