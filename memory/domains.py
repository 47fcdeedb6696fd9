"""Areas of life, which link a request to a memory that shares no word with it: a recipe to an allergy."""

from functools import cache

from search.terms import terms

_WORDS = {
    "food": """food eat eating meal recipe cook cooking bake baking bakery dish dinner lunch breakfast brunch snack dessert
        restaurant cafe cuisine menu grocery ingredient diet dietary nutrition nutritious hungry takeaway takeout picnic
        cake cookie bread pasta pizza soup salad curry sandwich sauce sushi burger smoothie pancake barbecue chocolate
        allergy allergic intolerance intolerant coeliac celiac gluten lactose dairy vegan vegetarian pescatarian halal
        kosher keto nut peanut shellfish seafood meat pork beef chicken egg cheese milk soy sesame spicy sugar vegetable
        fruit mushroom onion garlic coriander cilantro flavour flavor delicacy eatery dining""",
    "drink": "drink alcohol wine beer cocktail coffee tea caffeine juice soda teetotal sober pub brewery beverage",
    "study": """study learn learning revise revision exam course class classroom lecture textbook flashcard memorize
        memorise memorization tutor tutorial homework lesson educational education school university college degree
        student semester thesis learner teacher instructor curriculum quiz""",
    "work": """job work career employer employee boss colleague office profession occupation salary interview resume cv
        internship promotion company freelance shift nurse doctor engineer developer programmer lawyer teacher manager
        designer accountant""",
    "fitness": """exercise workout fitness gym cardio sport athletic jog running run marathon swim swimming cycling yoga
        pilates hike hiking climbing muscle endurance stretching weightlifting knee injury football tennis basketball""",
    "health": """health healthy medicine medication medical remedy symptom pain headache migraine doctor treatment sleep
        insomnia illness sick supplement vitamin therapy anxiety stress diabetes asthma pregnant injury allergy allergic
        painkiller antibiotic penicillin drug""",
    "outings": """trip travel vacation holiday visit sightseeing tour tourist attraction itinerary destination adventure
        outdoor excursion museum park beach mountain nature camping hiking heights crowd zoo abroad activity""",
    "lodging": "hotel hostel accommodation resort lodging airbnb motel inn guesthouse",
    "transport": """car vehicle drive driving commute transport transportation taxi uber bus subway metro flight fly airline
        airport bicycle bike motorcycle suv truck sedan rideshare ride seasick railway""",
    "place": "live living city town village neighborhood neighbourhood suburb urban rural relocate move climate hometown",
    "home": """furniture decor decorate interior apartment house kitchen bedroom bathroom appliance sofa couch renovate
        garden patio rug lamp curtain mattress""",
    "pets": """pet dog puppy cat kitten breed breeder rabbit hamster parrot bird reptile aquarium vet shelter tortoise
        turtle horse""",
    "music": "music song album band singer playlist concert jazz rock pop rap guitar piano violin listen musician",
    "screen": """movie film series tv television watch cinema documentary drama comedy thriller horror anime sitcom
        netflix episode actor""",
    "books": "book novel read reading author fiction nonfiction poetry literature memoir biography audiobook",
    "games": "game gaming gamer rpg multiplayer console playstation xbox nintendo puzzle chess shooter",
    "clothes": """clothes clothing wear outfit wardrobe fashion dress jacket coat shirt trousers jeans shoe boot sneaker
        fabric leather wool cotton jewelry jewellery""",
    "beauty": """beauty skincare skin makeup cosmetic serum moisturizer moisturiser shampoo hair perfume fragrance
        sunscreen lipstick lotion cleanser""",
    "technology": """technology tech software app computer laptop phone smartphone tablet gadget device electronics
        headphones camera linux windows mac android iphone subscription wireless""",
    "coding": "code coding programming programmer script python javascript java rust typescript sql compiler developer",
    "money": "money budget afford cheap expensive price invest investment savings loan debt bank finance frugal rent",
    "family": """family mother mum mom father dad parent sister brother sibling wife husband partner girlfriend boyfriend
        son daughter child children kid baby grandmother grandfather married gift birthday anniversary""",
}


@cache
def _terms_of_domains() -> dict[str, frozenset[str]]:
    return {domain: frozenset(terms(words)) for domain, words in _WORDS.items()}


def domains_of(text_terms: list[str]) -> dict[str, int]:
    """How many different terms of a text point to each area that it touches."""
    counts = {domain: len(known.intersection(text_terms)) for domain, known in _terms_of_domains().items()}
    return {domain: count for domain, count in counts.items() if count}


def terms_of(domain: str) -> frozenset[str]:
    return _terms_of_domains()[domain]
