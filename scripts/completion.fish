function __tensorloupe_complete
    set -l typed (commandline --current-token --cut-at-cursor)
    set -l unquoted (string unescape -- "$typed")
    set -l before (commandline --current-process --cut-at-cursor --tokenize)
    set -l offers (tensorloupe complete --words $before[2..] "$unquoted" 2>/dev/null)
    if set -q offers[1]
        printf '%s\n' $offers
    else
        set -l parts (string match --regex -- '^(--[^=]*=|)(.*)' "$unquoted")
        printf '%s\n' "$parts[2]"(__fish_complete_path "$parts[3]")
    end
end

complete --command tensorloupe --no-files --arguments '(__tensorloupe_complete)'
