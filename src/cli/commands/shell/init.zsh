# Ctrl+X % opens the word at the cursor in urlix. In ~/.zshrc: eval "$(urlix init zsh)"
urlix-edit-word() {
    emulate -L zsh
    local sides reason
    # PREBUFFER holds the command's earlier lines, which may have opened a quote or a here-document.
    if sides=$(URLIX_BEFORE=$PREBUFFER URLIX_LEFT=$LBUFFER URLIX_RIGHT=$RBUFFER \
        command urlix edit-word zsh </dev/tty 2>&1); then
        sides=${sides%$'\0'}
        LBUFFER=${sides%%$'\0'*}
        RBUFFER=${sides#*$'\0'}
    else
        reason=$sides
    fi
    # urlix turns bracketed paste off as it leaves, and the line is still being edited.
    print -rn -- "${zle_bracketed_paste[1]}" >/dev/tty
    zle reset-prompt
    [[ -z $reason ]] || { zle -R; zle -M "$reason" }
}
zle -N urlix-edit-word
bindkey -M emacs '^X%' urlix-edit-word
bindkey -M viins '^X%' urlix-edit-word
