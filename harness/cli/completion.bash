# shellcheck shell=bash
# bash completion for packbench, which works out the candidates from its own tables.

_packbench() {
    local words=("${COMP_WORDS[@]:1:COMP_CWORD-1}") answer
    # Straight after an '=' or ':', bash counts that as the current word, and $2 is empty.
    [[ -z $2 && ${COMP_WORDS[COMP_CWORD]} == [=:] ]] && words+=("${COMP_WORDS[COMP_CWORD]}")
    mapfile -t answer < <("${1/#\~\//$HOME/}" --complete "${words[@]}" "$2" 2>/dev/null)
    COMPREPLY=("${answer[@]:1}")
    # A lone match would close an open quote, so a pattern that can go on gets a second.
    [[ ${COMP_WORDS[COMP_CWORD]} == [\'\"]* && ${COMPREPLY[*]} == */ && ${#COMPREPLY[@]} == 1 ]] &&
        COMPREPLY+=("${COMPREPLY[0]}*")
    case ${answer[0]-} in
    files) compopt -o default ;;
    folders) compopt -o dirnames ;;
    words) [[ ${COMPREPLY[0]-} != *[/=] ]] || compopt -o nospace ;;
    esac
}

complete -F _packbench packbench
