# Ctrl+X % opens the word at the cursor in urlix. In ~/.bashrc: eval "$(urlix init bash)"

# bash shows a key only the line being typed, which may be inside a quote or a here-document that an earlier line
# opened. So the prompt for such lines notes their number, and prints nothing more than it did.
__urlix_marker='${__urlix_nothing[__urlix_continued=LINENO]-}'
__urlix_mark_prompt() {
    local status=$?
    [[ ${PS2-} == *"$__urlix_marker"* ]] || ! shopt -q promptvars || PS2=$__urlix_marker${PS2-}
    return "$status"
}

__urlix_edit_word() {
    local left right
    if [[ ${PS2-} != *"$__urlix_marker"* ]]; then
        echo 'urlix: cannot tell where a command starts; put urlix init last in ~/.bashrc, with promptvars on' >&2
    elif [[ ${__urlix_continued-} == "${BASH_LINENO[0]}" ]]; then
        echo 'urlix: the line was not changed: bash does not show the earlier lines of this command' >&2
    elif { IFS= read -r -d '' left && IFS= read -r -d '' right; } < <(
        __urlix_count_as_readline
        URLIX_LEFT=${READLINE_LINE:0:READLINE_POINT} URLIX_RIGHT=${READLINE_LINE:READLINE_POINT} \
            command urlix edit-word bash </dev/tty
    ); then
        READLINE_LINE=$left$right
        READLINE_POINT=$(__urlix_count_as_readline; echo "${#left}")
    fi
    # urlix turns bracketed paste off as it leaves, and the line is still being edited.
    if [[ $(bind -v 2>/dev/null) == *'enable-bracketed-paste on'* ]]; then
        printf '\e[?2004h' >/dev/tty
    fi
}

# READLINE_POINT counts bytes in bash 4, and characters from 5.0. This runs only in subshells.
__urlix_count_as_readline() {
    ((BASH_VERSINFO[0] >= 5)) || LC_ALL=C
}

# Before bash 4 a key cannot read the line.
if [[ $- == *i* ]] && ((BASH_VERSINFO[0] >= 4)); then
    __urlix_mark_prompt
    # A prompt's theme may set PS2 later.
    [[ ${PROMPT_COMMAND-} == *__urlix_mark_prompt* ]] || PROMPT_COMMAND=__urlix_mark_prompt$'\n'${PROMPT_COMMAND-}
    bind -m emacs -x '"\C-x%": __urlix_edit_word'
    bind -m vi-insert -x '"\C-x%": __urlix_edit_word'
fi
