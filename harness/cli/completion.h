// What can stand at the end of a partly typed command line. completion.bash asks for it.
#pragma once

// `words` follow the program's name, as bash splits them, and the last is the one being typed.
// Prints "files", "folders" or "words", and then each candidate word on a line of its own.
void print_completions(char **words);
