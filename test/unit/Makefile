# The core's tests, built from the project's root. ThreadSanitizer needs a program of its own, and
# the long simulations have one without AddressSanitizer.
OUT = build/unit
FLAGS = -std=c++20 -g -Wall -Wextra -Werror -Isrc -fno-sanitize-recover=all
CORE = $(wildcard src/core/*/*.cpp) $(filter-out %/threads_test.cpp %simulation_test.cpp,$(wildcard test/unit/*.cpp))
HEADERS = $(wildcard src/core/*.h src/core/*/*.h test/unit/*.h)
SANITIZE = -O1 -fsanitize=address,undefined
LIBS = -lgtest_main -lgtest -pthread

all: $(OUT)/core $(OUT)/threads $(OUT)/simulation

$(OUT)/core: $(CORE:%.cpp=$(OUT)/%.o)
	$(CXX) $(SANITIZE) $^ $(LIBS) -o $@

$(OUT)/%.o: %.cpp $(HEADERS)
	@mkdir -p $(@D)
	$(CXX) $(FLAGS) $(SANITIZE) -c $< -o $@

$(OUT)/threads: SANITIZE = -O1 -fsanitize=thread
$(OUT)/simulation: SANITIZE = -O2 -fsanitize=undefined
$(OUT)/simulation: test/unit/settled_simulation_test.cpp
$(OUT)/threads $(OUT)/simulation: $(OUT)/%: test/unit/%_test.cpp $(HEADERS)
	@mkdir -p $(@D)
	$(CXX) $(FLAGS) $(SANITIZE) $(filter %.cpp,$^) $(LIBS) -o $@
