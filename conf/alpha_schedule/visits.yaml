# start / n(s, a)^power, where n(s, a) counts the visits of the pair
name: visits
power: 0.8
