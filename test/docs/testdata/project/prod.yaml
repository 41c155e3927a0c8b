mode: safe
