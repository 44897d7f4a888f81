"""Seeded messages between a user and an assistant, among which `bench.conversations` plants its cases.

A third of what the user says is a fact or a taste, on the same everyday matters as the cases, so that neither
importance nor topic gives a planted fact away.
"""

import random
import re
from collections.abc import Iterator

_CHOICES = {
    "name": "Ana|Bo|Chidi|Dara|Emil|Farah|Gus|Hana|Ivo|Jun|Kofi|Lena|Milo|Nadia|Omar|Pia|Quinn|Rosa|Sven|"
    "Tara|Uma|Viktor|Wen|Ximena|Yusuf|Zoe|Alba|Cyril|Dov|Esme|Flynn|Greta|Hugo|Isla|Joao|Keiko|Lars|Mina",
    "tie": "friend|colleague|neighbour|old classmate|flatmate from college|hairdresser|client|pen pal",
    "city": "Porto|Leeds|Graz|Malmo|Turin|Osaka|Quito|Perth|Austin|Nantes|Krakow|Split|Tartu|Bilbao|"
    "Accra|Pune",
    "job": "teacher|plumber|florist|lawyer|chef|vet|librarian|architect|journalist|electrician|pharmacist",
    "dish": "ramen|risotto|lentil soup|tacos|dumplings|shakshuka|paella|banana bread|falafel|gnocchi|curry|"
    "apple crumble|pad thai|focaccia|borscht|pancakes|chilli|a Greek salad",
    "hobby": "chess|knitting|bouldering|birdwatching|salsa|sketching|yoga|table tennis|karaoke|cycling|"
    "woodwork|crosswords|camping|photography|baking|rowing|origami|gardening",
    "genre": "sci-fi|history|horror|romance|travel|fantasy|nature|comedy|war|spy|cooking|music",
    "work": "film|novel|podcast|series|documentary|play|album|game|exhibition",
    "thing": "umbrella|laptop|kettle|bike lock|backpack|lamp|toaster|raincoat|router|suitcase|blender|"
    "armchair|camera|watch|headset|doorbell|mirror|wallet",
    "place": "the market|the library|the station|the park|the gym|the museum|the post office|the beach|"
    "the cinema|the bakery|the town hall|the garden centre|the hospital|the airport|the pub",
    "when": "today|yesterday|this morning|last night|on Monday|at the weekend|last week|after lunch|earlier",
    "soon": "tomorrow|next week|on Wednesday|this evening|next month|at the weekend",
    "mood": "tiring|lovely|strange|hectic|quiet|frustrating|brilliant|dull|chaotic|relaxing|awkward|fun",
    "weather": "raining|freezing|so humid|windy|sunny|foggy|snowing|boiling|grey",
    "topic": "inflation|black holes|the Roman empire|vaccines|compound interest|volcanoes|jazz harmony|"
    "machine learning|tides|the offside rule|mortgages|sleep cycles|bird migration|fermentation|solar panels|"
    "blood pressure|hay fever|wedding etiquette|dog training|language learning|electric cars|wine tasting",
    "task": "a cover letter|a budget|a birthday toast|a packing list|a complaint|a slide deck|a meal plan|"
    "a spreadsheet formula|a thank-you note|a workout plan|a tax form|a short poem",
    "pet": "cat|dog|parrot|rabbit|hamster|tortoise",
    "ache": "a headache|a sore throat|a stiff neck|a cold|a blister|back pain",
    "number": "two|three|four|five|six|ten|twelve|twenty",
}
_EXCHANGES = """
My {tie} {name} works as a {job} in {city}. => Being a {job} in {city} sounds {mood}.
My {tie} {name} has a {pet} and is into {hobby}. => A {pet} and {hobby} must keep {name} busy.
{name} can't eat {dish}, it gives them {ache}. => Then I would not serve {name} {dish}.
I really like {dish} when it's {weather}. => {dish} is a good choice for that weather.
I'm not keen on {genre} as a {work}. => Fair enough, a {genre} {work} is not for everyone.
I enjoy {hobby}, especially with {name}. => It is easier to keep up {hobby} in company.
I have {number} photos of {city} on my wall. => {city} is a photogenic place.
The {thing} that {name} lent me is from {city}. => Take good care of that {thing}.
I usually pass {place} on the way home. => That sounds like a handy route.
{name} is married to a {job} and they have {number} plants. => That is a lot of watering.
I went to {place} {when} and it was {mood}. => What made {place} so {mood}?
I made {dish} {when} for {name}. => I hope {name} liked it. {dish} takes some patience.
We watched a {genre} {work} {when}. It was {mood}. => Would you recommend that {work}?
I bought a {thing} {when} at {place}. => I hope the {thing} serves you well.
I lost my {thing} near {place} {when}. => Try ringing {place}; they may have your {thing}.
{name} called {when} to talk about {topic}. => What does {name} think about {topic}?
I tried {hobby} {when} and ended up with {ache}. => Rest for a day or two before more {hobby}.
I'm meeting {name} at {place} {soon}. => Enjoy it, and say hello to {name}.
Work was {mood} {when}, {number} meetings in a row. => That many meetings would wear anyone out.
I might visit {city} {soon}. => If you go to {city}, book your train early.
Can you explain {topic} in simple terms? => Of course. Start with the basics of {topic}, then try an example.
What's a good way to get better at {hobby}? => Short, regular practice helps most with {hobby}.
Help me write {task} for {name}. => Here is a first draft of {task}. Tell me what to change.
How long should I cook {dish} for {number} people? => Allow about an hour for {dish}, and taste as you go.
Is {city} worth seeing when it's {weather}? => Yes, {city} has plenty to do indoors and out.
What should I do about {ache}? => Drink water and rest. See a doctor if {ache} lasts.
Any tips for fixing a {thing}? => Check the simple causes first, then the warranty of the {thing}.
Recommend me a {genre} {work}. => There are many. Do you want a long {work} or a short one?
Ugh, it's {weather} again. => A good excuse for {dish} and a {work}.
Haha, that's {mood}. Thanks! => You're welcome! Anything else?
Good morning! Feeling a bit {mood} today. => Good morning! What is on your list?
Ok, let's talk about {topic} instead. => Gladly. People often get {topic} wrong, so ask away.
"""


def small_talk(seed: int) -> Iterator[dict[str, str]]:
    """Without end, user and assistant in turn."""
    chance, exchanges = random.Random(seed), _EXCHANGES.strip().splitlines()
    while True:
        words = {name: chance.choice(choices.split("|")) for name, choices in _CHOICES.items()}
        said = chance.choice(exchanges).format(**words).split(" => ")
        for role, text in zip(("user", "assistant"), said, strict=True):
            yield {"role": role, "text": re.sub(r"(^|[.?!] )[a-z]", lambda start: start[0].upper(), text)}
