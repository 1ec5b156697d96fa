# start / n(s)^power, where n(s) counts the visits of the state
name: visits
power: 0.5
