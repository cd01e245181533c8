# Read after the Makefile by the scripts' builds. Most of a file's compile time goes to the headers,
# so they are compiled once. The packages' builds and clang-tidy still show a missing include.
SERVER_OBJS = $(filter src/pg/%,$(OBJS))
SHARED_HEADERS = $(wildcard src/core/*.h src/core/*/*.h) src/pg/support/postgres_api.h

precompiled_objects.h precompiled_bitcode.h: $(SHARED_HEADERS) Makefile
	printf '#include "%s"\n' $(SHARED_HEADERS) > $@

precompiled_objects.h.gch: precompiled_objects.h
	$(COMPILE.cc) -x c++-header $< -o $@
$(SERVER_OBJS): precompiled_objects.h.gch
$(SERVER_OBJS): private override CPPFLAGS += -include precompiled_objects.h

precompiled_bitcode.h.pch: precompiled_bitcode.h
	$(CLANG) $(BITCODE_CXXFLAGS) $(CPPFLAGS) -fpch-instantiate-templates -x c++-header $< -o $@
$(SERVER_OBJS:.o=.bc): precompiled_bitcode.h.pch
$(SERVER_OBJS:.o=.bc): private override CPPFLAGS += -include precompiled_bitcode.h
