# The checks, and the others that each one needs first. The longest chains come first, so that no core is
# left idle at the end.

usual := lint outside debug release tests memory-debug threads-debug apple memory threads \
  inspection manual files redis reference patches warnings adapters runtime examples board workflow
on-request := soak

all: $(usual)

tests memory-debug threads-debug inspection manual files redis reference patches: debug
warnings adapters runtime examples board: debug
release inspection: outside
memory threads: release
soak: release memory-debug

.PHONY: all $(usual) $(on-request)
$(usual) $(on-request):
	bash .ci/check $@
