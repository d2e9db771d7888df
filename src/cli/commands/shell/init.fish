# Ctrl+X % opens the word at the cursor in urlix. In config.fish: urlix init fish | source
function __urlix_edit_word
    set -l line (commandline | string collect)
    set -l cursor (commandline --cursor)
    set -lx URLIX_LEFT (string sub --length $cursor -- "$line" | string collect --no-trim-newlines)
    set -lx URLIX_RIGHT (string sub --start (math $cursor + 1) -- "$line" | string collect --no-trim-newlines)
    # string sub adds a newline to each.
    set URLIX_LEFT (string split --right --max 1 --fields 1 \n -- "$URLIX_LEFT")
    set URLIX_RIGHT (string split --right --max 1 --fields 1 \n -- "$URLIX_RIGHT")
    set -l sides (command urlix edit-word fish </dev/tty 2>&1 | string split0)
    if set -q sides[2]
        commandline --replace -- "$sides[1]$sides[2]"
        commandline --cursor (string length -- "$sides[1]")
    else if set -q sides[1]
        # The repaint goes back up by the height of the prompt and the line, so they are given room below the reason.
        printf '\n%s' $sides[1] >/dev/tty
        string repeat --no-newline --count (math (count (fish_prompt)) + (count (commandline)) - 2) \n >/dev/tty
    end
    # urlix turns bracketed paste off as it leaves, and the line is still being edited.
    printf '\e[?2004h' >/dev/tty
    commandline --function repaint
end
bind \cx% __urlix_edit_word
bind --mode insert \cx% __urlix_edit_word
