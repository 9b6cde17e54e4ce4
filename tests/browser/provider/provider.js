// npm's oidc-provider on loopback. Its own pages fetch fonts from outside, so these replace them.
// Usage: node provider.js '{"port": …, "callback": …, "accounts": {name: claims}}'
import { createServer } from 'node:http'
import Provider from 'oidc-provider'

const { port, callback, accounts } = JSON.parse(process.argv[2])
const provider = new Provider(`http://127.0.0.1:${port}`, {
    clients: [{
        client_id: 'icu-patterns',
        client_secret: 'for-tests',
        redirect_uris: [callback],
        post_logout_redirect_uris: [callback],
    }],
    claims: { email: ['email', 'email_verified', 'xms_edov'], profile: ['groups'] },
    conformIdTokenClaims: false, // so that the groups are in the ID token, as Entra has them
    findAccount: (_, sub) => ({
        accountId: sub,
        claims: use => (accounts[sub].only_in ?? use) == use ? { sub, ...accounts[sub] } : { sub },
    }),
    renderError: (context, out) => { context.body = out.error_description },
    features: {
        devInteractions: { enabled: false },
        rpInitiatedLogout: {
            logoutSource: (context, form) => {
                context.body = `<!DOCTYPE html>${form}
                    <button form="op.logoutForm" name="logout" value="yes">Leave the provider</button>`
            },
        },
    },
})

async function interact(request, response) {
    const answer = new URL(request.url, provider.issuer).searchParams.get('as')
    if (!answer) {
        response.setHeader('Content-Type', 'text/html')
        const names = [...Object.keys(accounts), 'refuse']
        return response.end(names.map(name => `<p><a href="?as=${name}">${name}</a>`).join(''))
    }
    if (answer == 'refuse')
        return provider.interactionFinished(request, response, { error: 'access_denied' })
    const grant = new provider.Grant({ accountId: answer, clientId: 'icu-patterns' })
    grant.addOIDCScope('openid email profile')
    const result = { login: { accountId: answer }, consent: { grantId: await grant.save() } }
    return provider.interactionFinished(request, response, result)
}

const serve = provider.callback()
createServer((request, response) =>
    (request.url.startsWith('/interaction/') ? interact : serve)(request, response),
).listen(port, '127.0.0.1')
