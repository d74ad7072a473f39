complete -o default -o nospace -C 'tensorloupe complete' tensorloupe
