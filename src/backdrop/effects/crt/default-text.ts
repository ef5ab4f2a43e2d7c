/** The text that is shown when the `text` setting is blank. */
export const DEFAULT_TEXT = `
the lights come on one floor at a time
someone has already put the kettle on
a good question is half of the work
leave the place a little clearer than you found it
small steps, taken daily, cross whole continents
there is a chair at the table with your name on it
listen first, then sketch, then build
yesterday's puzzle looks simpler in the morning
write it down so that the next person can begin further on
the best ideas arrive while walking back from lunch
measure twice and share what you learn
every finished thing was once a rough note in a margin
hold the door for whoever comes after you
somewhere a colleague is ending the day that you are starting
make room for the quiet voice in the corner
care shows in the parts that nobody sees
begin where you are, with what you have
the window is open and the air smells of rain
take your time, the work will wait a moment
welcome back, it is good to see you
`
