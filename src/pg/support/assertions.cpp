// With _GLIBCXX_ASSERTIONS, as some distributions build, libstdc++'s headers report a failed check
// through one function of its library. This is that function, so that we need no C++ run time.
#include <cstdio>
#include <cstdlib>

#if defined(_GLIBCXX_ASSERTIONS) && _GLIBCXX_RELEASE >= 12
void std::__glibcxx_assert_fail(const char* file, int line, const char* function,
                                const char* condition) noexcept {
  std::fprintf(stderr, "%s:%d: %s: assertion '%s' failed\n", file, line, function, condition);
  std::abort();
}
#endif
