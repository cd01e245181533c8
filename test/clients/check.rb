# frozen_string_literal: true

# What is wanted may be a value, a range or a pattern.
def check(what, got, wanted)
  abort "#{what}: expected #{wanted.inspect}, and got #{got.inspect}" if [got].grep(wanted).empty?
end
