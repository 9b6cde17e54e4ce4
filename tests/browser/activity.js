// Runs before the dashboard's own scripts, and follows an action from the browser to the server
// and back. It only listens. `wire` holds the numbers of Streamlit's protocol buffers.
wire => {
    const LONGEST_DEBOUNCE = 200 // ms. Tables hold an edit back for 150. Longer timers are clocks.
    const timers = new Set(), transfers = new Set()
    let uploadDue = false // it first asks the server where to go, and fetches a library
    // A run of the whole 'page', or 'any' run if that of a fragment will do.
    let asked = null // it has yet to begin
    let owed = null // it has yet to end

    // The fields of a message by number: bytes, or a whole number.
    function fields(bytes) {
        const found = new Map()
        let at = 0
        function varint() {
            for (let value = 0, scale = 1; ; scale *= 128) {
                const byte = bytes[at++]
                value += (byte & 127) * scale
                if (!(byte & 128)) return value
            }
        }
        while (at < bytes.length) {
            const tag = varint(), type = tag & 7
            const size = type == 2 ? varint() : {1: 8, 5: 4}[type]
            found.set(tag >> 3, type == 0 ? varint() : bytes.subarray(at, at += size))
        }
        return found
    }

    function sent(message) {
        if (message.has(wire.file_urls_request))
            uploadDue ||= fields(message.get(wire.file_urls_request)).has(wire.file_names)
        if (!message.has(wire.rerun_script)) return
        const request = fields(message.get(wire.rerun_script))
        if (request.get(wire.is_auto_rerun)) return // a timer's doing, and there is always another
        if (!request.get(wire.fragment_id)?.length) asked = owed = 'page'
        else if (owed != 'page') asked = owed = 'any'
    }

    function received(message) {
        if (message.has(wire.new_session)) asked = null
        if (!message.has(wire.script_finished)) return
        const status = message.get(wire.script_finished)
        if (status == wire.FINISHED_EARLY_FOR_RERUN) owed ??= 'any' // st.rerun, st.switch_page
        else if (status == wire.FINISHED_FRAGMENT_RUN_SUCCESSFULLY) {
            if (owed == 'any' && !asked) owed = null
        } else if (asked != 'page') asked = owed = null // else it is the end of an earlier run
    }

    window.WebSocket = class extends WebSocket {
        constructor(...given) {
            super(...given)
            this.addEventListener('message', ({data}) => received(fields(new Uint8Array(data))))
        }
        send(bytes) {
            sent(fields(bytes))
            super.send(bytes)
        }
    }

    window.XMLHttpRequest = class extends XMLHttpRequest {
        send(body) {
            super.send(body)
            uploadDue = false
            transfers.add(this)
            this.addEventListener('loadend', () => transfers.delete(this))
        }
    }

    const {setTimeout: start, clearTimeout: stop} = window
    window.setTimeout = (act, delay, ...given) => {
        if (typeof act != 'function' || delay > LONGEST_DEBOUNCE) return start(act, delay, ...given)
        const timer = start(() => { timers.delete(timer); act(...given) }, delay)
        timers.add(timer)
        return timer
    }
    window.clearTimeout = timer => { timers.delete(timer); stop(timer) }

    const all = selector => [...document.querySelectorAll(selector)]
    const state = () => all('[data-testid=stApp]')[0]?.dataset.testScriptState
    const UNTIL = {
        'a widget to send its value': () => !timers.size,
        'an upload to end': () => !uploadDue && !transfers.size,
        'a run to begin': () => !asked,
        'a run to end': () => !owed && state() == 'notRunning',
        'the page to be drawn': () => !all('[data-stale=true], [data-testid=stSkeleton]').length,
        'a chart to be drawn': () =>
            all('.chart').every(chart => chart.ariaBusy == 'false' || chart.isNear === false),
    }
    const awaited = (stages = Object.keys(UNTIL)) => stages.filter(stage => !UNTIL[stage]())

    // One stage hands over to the next through React's queue, where neither shows. So the answer
    // counts only if it is the same after a frame has been drawn and the queue has emptied.
    async function passed(stages) {
        for (let calm = 0; calm < 2; calm = awaited(stages).length ? 0 : calm + 1) {
            await new Promise(requestAnimationFrame)
            await new Promise(idle => requestIdleCallback(idle, {timeout: 1000}))
        }
        return true
    }

    window.activity = {awaited, passed}
}
