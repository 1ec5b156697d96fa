# Cliff walking: the short way runs along a drop
defaults: [grid, _self_]
name: cliff
map:
  - "............"
  - "............"
  - "............"
  - "SCCCCCCCCCCG"
